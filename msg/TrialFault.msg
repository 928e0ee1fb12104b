# A processing node could not do its part. The attempt gets no result.
TrialTag tag
string node
string message
