import MortalReport

/// One function in the stack of an allocation.
package struct Call: Hashable {
  package enum Kind: Hashable, Sendable {
    case plain
    /// A function of the C library, whose result is its caller's to free.
    case cLibrary
    /// It runs a task for an executor.
    case executor
    /// An async function that awaits the functions before it.
    case awaiting
    /// It has no name, and its image has the toolchain's libraries as well as the program.
    case anybodys
  }

  /// As in `closure in Server.start()`.
  package var function: String
  /// For C, the name of its image.
  package var module: String
  package var location: SourceLocation?
  package var author: Author
  package var kind: Kind
  /// Set for a test of Swift Testing, for its closures, and for the function that calls it.
  package var test: String?

  package init(
    function: String, module: String, location: SourceLocation? = nil, author: Author,
    kind: Kind = .plain, test: String? = nil
  ) {
    self.function = function
    self.module = module
    self.location = location
    self.author = author
    self.kind = kind
    self.test = test
  }
}
