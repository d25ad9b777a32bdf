import MortalSystem

/// A mangled symbol, and what its ending says about it. The endings are those of `Mangling.rst`.
package struct SymbolName {
  private let text: String

  package init(_ text: String) { self.text = text }

  /// The name without the number that the compiler adds to a copy, as in `.1`.
  var stem: String { String(text.prefix { $0 != "." }) }

  /// Whether it is an async function pointer: a record that points at the function's code.
  package var isAsyncFunctionPointer: Bool { stem.hasSuffix("Tu") }

  /// Whether it is the common body that the optimiser made for several similar functions.
  package var isMergedFunction: Bool { text.hasSuffix("Tm") }

  /// If it is a forwarder, which unpacks a closure's context, the symbol of the closure itself.
  package var forwardedFunction: String? { stem.removing(suffix: "TA") }

  /// If it is the function that frees an instance, the symbol of the `deinit` that it calls.
  package var deinitializer: String? { stem.removing(suffix: "fD").map { $0 + "fd" } }

  /// Whether it belongs to Swift Testing or to XCTest.
  package var isInTestFramework: Bool {
    [Toolchain.swiftTesting, Toolchain.xcTest].contains { text.hasPrefix("$s\($0.count)\($0)") }
  }

  /// The function that runs the top-level code of an asynchronous program.
  package static let asyncMain = "async_Main"
}

// MARK: Globals

extension SymbolName {
  /// The ways in which code reaches a variable.
  package enum Accessor: String {
    case getter = "g"
    case setter = "s"
  }

  /// If it is the flag that says whether a lazy global is initialised, the start of the global's
  /// symbol.
  package var globalOfOnceToken: String? { text.removing(suffix: "_Wz") }

  /// The function that initialises a lazy global, given the start of the global's symbol.
  package static func initialiser(ofGlobal start: String) -> String { start + "_WZ" }

  /// The variable whose memory this is, or whose object the optimiser has put here.
  package var variable: GlobalVariable? {
    // A static object's symbol is that of its variable's initialiser, which demangles to no type's
    // name. With the ending of a variable instead, here one of type `()`, it does.
    let symbol = text.firstRange(of: "_WZTv").map { text[..<$0.lowerBound] + "ytvp" } ?? text
    guard text.contains("vp") || text.contains("Tv"), let demangled = Demangler.demangle(symbol)
    else { return nil }
    let name = FunctionName(demangled: demangled)
    return name.enclosing.map {
      GlobalVariable(module: name.module, name: $0, isStatic: name.owner != nil)
    }
  }

  /// Whether it is the memory of a variable, which ends in `vp`, or in `vpZ` for a static property.
  package var isVariableStorage: Bool { text.hasSuffix("vp") || text.hasSuffix("vpZ") }

  /// Whether it is a variable whose value changes even if it is a `let`, as a `Mutex` does.
  package var hasMutableContainer: Bool {
    guard let demangled = Demangler.demangle(text) else { return false }
    return Toolchain.TypeName.mutableContainers.contains { demangled.contains($0 + "<") }
  }

  /// For a variable's memory, the symbol of one of its accessors.
  package func symbol(of accessor: Accessor) -> String {
    let staticMark = text.hasSuffix("Z") ? "Z" : ""
    return String(text.dropLast(1 + staticMark.count)) + accessor.rawValue + staticMark
  }
}

/// A global variable or a static property.
package struct GlobalVariable: Hashable, Sendable {
  package let module: String
  /// With its type and without its module, as in `Registry.shared`.
  package let name: String
  package let isStatic: Bool

  package init(module: String, name: String, isStatic: Bool) {
    self.module = module
    self.name = name
    self.isStatic = isStatic
  }

}

extension String {
  /// The text before a suffix, or `nil` if it does not end so.
  fileprivate func removing(suffix: String) -> String? {
    hasSuffix(suffix) ? String(dropLast(suffix.count)) : nil
  }
}
