/// How far "no root reaches it" can be taken to mean that an object was lost.
///
/// Optimised code drops a pointer that it will never use or release: a local of a function that
/// ends in `exit` or `dispatchMain`, or a private global that nothing reads.
enum RootQuality {
  /// Every variable was released, or can still be seen.
  case complete
  /// The program's own code was not optimised, but it ended with the toolchain's on a stack.
  case toolchainMayHaveDroppedPointers
  case anyCodeMayHaveDroppedPointers
  /// Some memory, some thread or some task could not be seen at all.
  case partial
}
