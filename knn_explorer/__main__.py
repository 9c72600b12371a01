from knn_explorer.cli import main

main()
