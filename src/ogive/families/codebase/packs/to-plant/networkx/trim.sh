# Leaves the quick tests.
rm -r doc examples
find networkx -regextype egrep -regex '.*/test_(graph_hashing|kcutsets|kcomponents|gomory_hu|louvain|maxflow_large_graph|edge_augmentation|internet_as_graphs)\.py' -delete
