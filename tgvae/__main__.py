from tgvae.cli.main import main

main()
