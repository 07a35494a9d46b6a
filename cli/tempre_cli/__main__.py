from tempre_cli.main import main

main(prog_name="tempre")
