// The agent records where a program allocates, and lets mortal look at a fork of it.
#ifndef C_MORTAL_AGENT_H
#define C_MORTAL_AGENT_H

/// Starts the agent, unless it runs already. Where heaps cannot be read, this does nothing.
void mortal_agent_start(void);

#endif
