from beeteam.cli.main import main

raise SystemExit(main())
