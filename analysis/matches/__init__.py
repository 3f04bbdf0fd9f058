"""One robot against another: the margin, its causes and the biggest swings."""
