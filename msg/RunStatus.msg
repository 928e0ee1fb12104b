# Where the run stands. Latched.
std_msgs/Header header
string benchmark
bool simulated
# "starting", "waiting", "running", "prompt", "paused", "fault" or "serving";
# at the end "finished", "aborted" or "failed"
string state
string[] commands    # the operator's commands that apply now
string step
string trial
string labels_json
uint32 number        # of this trial in the plan, from 1
uint32 total
uint32 done
float64 time_left    # s; NaN until a trial has been timed
string prompt        # what the operator must do and confirm
uint32 prompt_id
string fault
string last_trial    # the latest one recorded
