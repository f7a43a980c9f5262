from bacalc_bench.cli import main

main()
