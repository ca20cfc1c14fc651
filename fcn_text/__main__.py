import sys

from fcn_text.cli.main import main

sys.exit(main())
