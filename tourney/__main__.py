from tourney.cli.app import main

main()
