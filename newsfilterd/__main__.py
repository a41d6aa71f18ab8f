from newsfilterd.cli import main

main()
