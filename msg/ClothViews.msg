# A primitive has been carried out. This holds all that its final ratio is computed from.
TrialTag tag
TopView empty           # the table alone
TopView before          # the flat cloth
TopView[<=1] weighted   # the flat cloth under the weight, if one is used
TopView after
ClothHold[<=1] hold     # if the arm still holds the cloth in `after`
geometry_msgs/Point[] path  # m, base frame: the planned corners of the TCP's or the tool's path
bool folds              # the ratio is At/Af, for a fold from the path's start to its end
