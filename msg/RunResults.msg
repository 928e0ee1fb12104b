# Every result of the run so far, corrections applied. Latched.
string rows_json  # a list of the rows of results.csv
