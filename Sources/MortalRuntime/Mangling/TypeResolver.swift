import MortalImage

/// Looks up the declarations that a mangled name mentions.
protocol TypeResolver {
  var memory: FrozenMemory { get }
  var type: TypeTable { get }

  func declaration(at descriptor: Address) -> Declaration?
  func declaration(named path: [String], kind: Declaration.Kind) -> Declaration
  func existential(of protocols: [Declaration], isClassBound: Bool) -> TypeRef.Existential?
  func existential(ofShape shape: Address) -> TypeRef?
}
