from printroom.cli import main

main(prog_name="printroom")
