"""How often a statistic is simulated. The manual's figures are from REPLICATIONS=2000."""

import os

REPLICATIONS = int(os.environ.get("REPLICATIONS", 100))
