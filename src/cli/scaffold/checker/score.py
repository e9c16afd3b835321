"""Prints the value of a solution. `judge` runs it on the output and on the answer."""

import json
import sys

data = json.load(sys.stdin)
# The values already meet input.spec and output.spec.
# To reject them for any other reason, call sys.exit("the reason").
first: int = data["output"]["l"]
last: int = data["output"]["r"]
print(sum(data["input"]["a"][first - 1 : last]))
