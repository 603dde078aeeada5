add_library(weft-graph-update MODULE graph_update.c)
