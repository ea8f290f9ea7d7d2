from wordbench.cli import main

main()
