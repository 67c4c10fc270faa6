# A pixel shader as shadPS4 dumps it: code alone, with no registers or memory. The file's name says
# its stage and target. Opening the .bin by itself does all that is below; then `save FILE` writes
# the invented state as a script, for you to put the game's real values in.
load fs_0x000000005eed1e57_0.bin
invent
run
