/// Asks the processor to begin loading an address, which Swift has no way to do.
static inline void mortal_prefetch(const void *address) { __builtin_prefetch(address); }
