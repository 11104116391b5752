from semrepro.cli import main

main()
