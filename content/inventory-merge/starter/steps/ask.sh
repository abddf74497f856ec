# Write four views of both sources: out/graph.txt, out/graph-vars.txt, out/list.json and out/web3.json.
mkdir -p out
