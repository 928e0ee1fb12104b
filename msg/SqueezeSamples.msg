# The next samples of a squeeze.
TrialTag tag
uint32 first  # how many came before these in this attempt, so that a loss shows
SqueezeSample[] samples
