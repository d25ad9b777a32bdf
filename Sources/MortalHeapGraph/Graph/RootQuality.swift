/// How far "no root reaches it" can be taken to mean that an object was lost.
///
/// Optimised code drops a pointer that it will never use or release: a local of a function that
/// ends in `exit` or `dispatchMain`, or a private global that nothing reads.
package enum RootQuality: Sendable {
  /// Every variable was released, or can still be seen.
  case complete
  /// The program's own code was not optimised, but it ended with the toolchain's on a stack.
  case toolchainMayHaveDroppedPointers
  case anyCodeMayHaveDroppedPointers
  /// All memory was read, but some of it, or some thread or task, could not be told for what it is.
  case partial
  /// Some memory that may hold roots could not be read.
  case missing

  /// Whether everything that could still run is known.
  package var showsAllWork: Bool { self != .partial && self != .missing }
}
