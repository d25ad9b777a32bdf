import MortalImage
import MortalSystem

/// A class, struct, enum or protocol as it was declared, without generic arguments.
package final class Declaration: Hashable {
  package enum Kind { case `class`, `struct`, `enum`, `protocol` }

  /// One level of a qualified name, and how many generic parameters exist once it is entered.
  struct Scope {
    var name: String?
    var parameterCount: Int
  }

  let kind: Kind
  /// The address of its context descriptor, unless only its name is known.
  package let descriptor: Address?
  /// The module, the enclosing types and functions, and then itself.
  let scopes: [Scope]
  package let qualifiedName: String
  package let isToolchain: Bool

  init(kind: Kind, descriptor: Address?, scopes: [Scope], isToolchain: Bool) {
    self.isToolchain = isToolchain
    self.kind = kind
    self.descriptor = descriptor
    self.scopes = scopes
    qualifiedName = scopes.compactMap(\.name).joined(separator: ".")
  }

  package var module: String { scopes.first?.name ?? "" }
  package var simpleName: String { scopes.last?.name ?? "" }
  var parameterCount: Int { scopes.last?.parameterCount ?? 0 }

  /// As in `Screen.Row`: with the types around it, and with no module or generic arguments.
  package var nestedName: String { name(with: [], withModule: false) }

  /// Whether it is one of the toolchain's inner workings, which no user names.
  package var isMachinery: Bool {
    if isToolchain, module == Toolchain.ownLibrary {
      return !Toolchain.ownLibrarysNames.contains(simpleName)
    }
    return isToolchain && scopes.dropFirst().contains { $0.name?.first == "_" }
  }

  /// The depth and index by which mangled names refer to each generic parameter, in order.
  var parameterPositions: [(depth: Int, index: Int)] {
    var positions: [(depth: Int, index: Int)] = []
    for scope in scopes where scope.parameterCount > positions.count {
      let depth = positions.last.map { $0.depth + 1 } ?? 0
      positions += (0..<scope.parameterCount - positions.count).map { (depth, $0) }
    }
    return positions
  }

  /// The qualified name, with each argument beside the type that declares its parameter.
  func name(with arguments: [String], withModule: Bool) -> String {
    var used = 0
    return scopes.dropFirst(withModule ? 0 : 1).compactMap { scope in
      let own = arguments.prefix(scope.parameterCount).dropFirst(used)
      guard let name = scope.name else { return nil }
      used += own.count
      return own.isEmpty ? name : "\(name)<\(own.joined(separator: ", "))>"
    }.joined(separator: ".")
  }

  package static func == (left: Declaration, right: Declaration) -> Bool { left === right }

  package func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}
