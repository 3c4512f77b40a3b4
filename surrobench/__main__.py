from surrobench.cli import main

main()
