extension LayoutEngine {
  /// Whether the program's runtime lays out its types as we expect.
  ///
  /// The runtime states no version, so this tries the engine on types whose layouts are known.
  package var understandsRuntime: Bool {
    let element = reflection.type(.builtin(.object))
    return size(ofStandard: "String") == 16 && size(ofStandard: "Array", [element]) == 8
  }

  /// The size of a struct of the standard library, if it is seen to hold a reference.
  private func size(ofStandard name: String, _ arguments: [TypeRef] = []) -> Int? {
    let declaration = reflection.declaration(named: ["Swift", name], kind: .struct)
    let type = reflection.type(.nominal(declaration, arguments: arguments))
    guard let layout = layout(of: type), layout.hasReferences else { return nil }
    return layout.size
  }
}
