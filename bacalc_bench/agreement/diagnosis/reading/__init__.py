"""Reading back the formula that a column computes, from the people who have every marker."""
