"""Small immutable summaries of rows. Every statistic is a pure function of these."""
