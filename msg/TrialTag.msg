# Names one attempt at one trial. It is the first field of every message about a trial.
string trial
uint64 attempt  # ns since the epoch, when the attempt began
