from freshgraph.cli.main import main

main()
