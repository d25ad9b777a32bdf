import MortalSystem

/// A function's demangled name, taken apart into what a report needs.
package struct FunctionName: Equatable {
  package enum Kind: Equatable, Sendable {
    case closure
    /// The closure that the compiler writes for `object.method`.
    case methodReference
    case localFunction(String)
    case function
    /// Adapts one calling convention to another. Nobody wrote it.
    case thunk
  }

  package var kind = Kind.function
  /// How many parameters it has, if it is a closure.
  package var parameterCount = 0
  package var module = ""
  /// The type that the nearest named function belongs to, as in `Connection`.
  package var owner: String?
  /// The nearest named function without its type, as in `start(_:)`; `nil` in top-level code.
  package var member: String?

  /// As in `Connection.start(_:)`.
  package var enclosing: String? {
    member.map { member in owner.map { "\($0).\(member)" } ?? member }
  }

  /// Whether `@Test` made it up. The optimiser folds a test into such a function.
  package var isMadeByTestMacro: Bool {
    let localName: String? = if case .localFunction(let name) = kind { name } else { nil }
    return [owner, member, localName].contains { $0?.contains(Toolchain.testMacroMark) == true }
  }

  package init(kind: Kind, module: String, owner: String?, member: String?) {
    self.kind = kind
    self.module = module
    self.owner = owner
    self.member = member
  }

  /// Fails unless the symbol is Swift's.
  package init?(symbol: String) {
    guard let text = Demangler.demangle(SymbolName(symbol).stem) else { return nil }
    self.init(demangled: text)
  }

  /// Reads a name such as `partial apply forwarder for closure #1 () -> () in App.A.f(x: Int) ->
  /// ()`.
  package init(demangled text: String) {
    let words = Self.words(of: NameMask.hiding(text))
    guard !words.contains("thunk") || words.contains("curry") else {
      kind = .thunk
      return
    }
    // Scopes are joined by "in", innermost first.
    let scopes = words.split(separator: "in").map(Self.withoutPreamble)
    func isClosure(_ scope: ArraySlice<String>) -> Bool { scope.prefix(2).contains("closure") }
    let named = scopes.filter { !isClosure($0) && !$0.isEmpty }

    // For `object.method` the compiler writes one implicit closure inside another.
    if scopes.prefix(2).filter({ $0.first == "implicit" }).count == 2 {
      kind = .methodReference
    } else if scopes.first.map(isClosure) == true {
      kind = .closure
      let parameters = scopes[0].first { $0.first == "(" } ?? ""
      parameterCount = Self.split(parameters.dropFirst().dropLast(), at: ",").count
    }
    readNames(from: named)
  }

  /// Takes the module, the owner and the member from the scopes that are no closures.
  private mutating func readNames(from named: [ArraySlice<String>]) {
    guard let outermost = named.last?.first else { return }
    var path = Self.components(of: outermost)
    module = path.isEmpty ? "" : path.removeFirst()

    // Local functions are numbered. A member of a local type is not, but its type is.
    let isLocal = { (scope: ArraySlice<String>) in scope.dropFirst().first?.first == "#" }
    if kind == .function, named.count > 1, isLocal(named[0]), let name = named[0].first {
      kind = .localFunction(NameMask.showing(name))
    }
    if let index = named.dropLast().firstIndex(where: { !isLocal($0) }),
      let member = named[index].first, let type = named[index + 1].first
    {
      path = [type] + Self.components(of: member)
    }
    if let last = path.last, ["getter", "setter", "didset", "willset", "modify"].contains(last) {
      path.removeLast()
    }
    member = path.popLast().map(Self.withLabelsOnly).map(NameMask.showing)
    owner = path.isEmpty ? nil : NameMask.showing(path.joined(separator: "."))
  }

  /// Drops words such as `partial apply forwarder for` and `static` from the start of a scope.
  private static func withoutPreamble(_ scope: ArraySlice<String>) -> ArraySlice<String> {
    let signature = scope.prefix { $0 != ":" && $0 != "->" }
    let end = signature.lastIndex { $0 == "for" || $0 == "of" }
    let rest = end.map { scope[($0 + 1)...] } ?? scope
    return rest.drop { ["static", "merged", "@objc"].contains($0) }
  }

  /// Splits at the spaces outside brackets, and drops generic arguments.
  private static func words(of text: String) -> [String] {
    var words = [""]
    var depth = 0
    var genericDepth = 0
    var previous: Character = " "
    for character in text {
      defer { previous = character }
      if character == "<" { genericDepth += 1 }
      if genericDepth > 0 {
        if character == ">", previous != "-" { genericDepth -= 1 }
        continue
      }
      if "([".contains(character) { depth += 1 }
      if ")]".contains(character) { depth -= 1 }
      if character == " ", depth <= 0 {
        words.append("")
      } else {
        words[words.count - 1].append(character)
      }
    }
    return words.filter { !$0.isEmpty }
  }

  /// Splits `(extension in App):Swift.Array.(f in _3A)(x: Int)` into `App`, `Array`, `f(x: Int)`.
  private static func components(of word: String) -> [String] {
    var word = word[...]
    var module: Substring?
    let extensionMark = "(extension in "
    if word.hasPrefix(extensionMark), let end = word.firstIndex(of: ":") {
      module = word[..<end].dropFirst(extensionMark.count).dropLast()
      word = word[end...].dropFirst()
    }
    var components = split(word, at: ".").map { component -> String in
      guard component.first == "(", let end = component.firstIndex(of: ")") else {
        return String(component)
      }
      return String(
        component.dropFirst().prefix { $0 != " " && $0 != ")" } + component[end...].dropFirst())
    }
    if let module, !components.isEmpty { components[0] = String(module) }
    return components
  }

  /// Turns `f(x: Int, String)` into `f(x:_:)`.
  private static func withLabelsOnly(_ member: String) -> String {
    guard let open = member.firstIndex(of: "("), member.last == ")" else { return member }
    let labels = split(member[open...].dropFirst().dropLast(), at: ",").map { parameter in
      let parts = split(parameter.drop { $0 == " " }, at: ":")
      return parts.count > 1 ? parts[0] + ":" : "_:"
    }
    let name = member[..<open] == "__allocating_init" ? "init" : member[..<open]
    return "\(name)(\(labels.joined()))"
  }

  private static func split(_ text: Substring, at separator: Character) -> [Substring] {
    var depth = 0
    return text.split { character in
      if "([".contains(character) { depth += 1 }
      if ")]".contains(character) { depth -= 1 }
      return character == separator && depth == 0
    }
  }
}
