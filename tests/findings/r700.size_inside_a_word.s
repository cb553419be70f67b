# This assembled to code that could not be listed.
NOP END_OF_PROGRAM
.size 20
