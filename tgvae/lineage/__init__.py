"""What a lineage entry says of the code and the machine, and the graph that entries form."""
