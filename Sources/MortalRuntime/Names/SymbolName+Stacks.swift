import MortalSystem

/// What a symbol says about a frame of an allocation's stack.
extension SymbolName {
  /// How the names of the runtimes' own C and C++ functions begin. A static build has them among
  /// the user's.
  private static let runtimePrefixes = [
    "swift_", "_swift", "__swift", "_ZN5swift", "_ZNK5swift", "_dispatch", "dispatch_", "_Block_",
    "CF", "_CF",
    "__CF",
  ]

  /// How the names of the functions begin that only pass a request for memory on.
  private static let allocatorPrefixes = [
    "swift_slowAlloc", "swift_allocObject", "_swift_allocObject", "swift_allocBox", "_Znwm",
    "_Znam",
    // `allocate` of the unsafe pointers and their buffers.
    "$sSp8allocate", "$sSv8allocate", "$sSr8allocate", "$sSw8allocate", "$sSpsRi_zrlE8allocate",
    "$sSrsRi_zrlE8allocate",
  ]

  /// The functions of an agent that is linked into the program, which may call a preloaded one.
  private static let wrappers: Set = [
    "malloc", "mortal_malloc", "considered_malloc", "first_malloc", "calloc", "realloc",
    "aligned_alloc", "memalign", "posix_memalign",
  ]

  package var isOfRuntime: Bool { Self.runtimePrefixes.contains(where: stem.hasPrefix) }

  /// Whether it is one of the runtime's C++ functions, whose mangled name would tell a user
  /// nothing.
  package var isInternalToRuntime: Bool {
    ["_ZN5swift", "_ZNK5swift"].contains(where: stem.hasPrefix)
  }

  /// Whether it only allocates for its caller.
  package var isAllocator: Bool {
    Self.wrappers.contains(stem) || Self.allocatorPrefixes.contains(where: stem.hasPrefix)
  }

  /// Whether it is the initialiser that the compiler makes to allocate an instance of a class.
  package var isAllocatingInitialiser: Bool { stem.hasSuffix("fC") }

  /// Whether it runs a task for an executor, so that its callers have nothing to do with that task.
  package var runsTask: Bool {
    stem.hasPrefix("swift_job_run") || stem.contains("runJobInEstablished")
  }

  /// If `@Test` made the function, the test that it is for, as in `CartTests.emptyCart`.
  ///
  /// The function's name is itself a symbol, which reads `unique name #1 of Z8 in peer macro @Test
  /// expansion #1 of emptyCart in Shop.CartTests`.
  package var test: String? {
    guard stem.contains("fMp_"), let outer = Demangler.demangle(stem),
      let start = outer.firstRange(of: "$s")?.lowerBound,
      let mark = outer[start...].firstRange(of: "fMu"),
      let end = outer[mark.upperBound...].firstIndex(of: "_"),
      let inner = Demangler.demangle(String(outer[start...end])),
      let expansion = inner.firstRange(of: "macro @Test expansion"),
      let subject = inner[expansion.upperBound...].firstRange(of: " of ").map({
        inner[$0.upperBound...]
      })
    else { return nil }
    // A raw identifier, or the brackets of a private name, may have " in " inside.
    let closing: Character = subject.first == "`" ? "`" : subject.first == "(" ? ")" : " "
    let endOfName = subject.dropFirst().firstIndex(of: closing) ?? subject.startIndex
    guard let joint = subject[endOfName...].firstRange(of: " in ") else { return nil }
    let function = "\(subject[joint.upperBound...]).\(subject[..<joint.lowerBound])() -> ()"
    return FunctionName(demangled: function).enclosing.map { String($0.dropLast("()".count)) }
  }
}
