"""Arguments choose some of the parts, which are the keys of PARTS."""

import sys

from benchmarks.champion import review, strength

PARTS = {
    "quick": strength.against_the_quick_bots,
    "searchers": strength.against_the_search_bots,
    "calibration": review.calibration,
    "blunders": review.planted_blunders,
    "order": review.order_of_the_house_bots,
    "speed": review.speed,
}

for part in sys.argv[1:] or PARTS:
    PARTS[part]()
