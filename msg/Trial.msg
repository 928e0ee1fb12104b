# An attempt begins. With this, a processing node needs no plan or rig file.
TrialTag tag
string benchmark
uint32 seed
bool simulated
string labels_json    # what is tested, such as the object, hardness, gripper and repeat
string settings_json  # how its data is processed
