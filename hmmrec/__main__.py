from hmmrec.cli.main import main

main()
