import MortalSystem

extension FieldRecord {
  private static let lazyPrefix = "$__lazy_storage_$_"
  private static let observationRegistrar = "_$observationRegistrar"

  /// How the field shows in a chain.
  ///
  /// - Parameter actual: Its type, with the generic arguments of its owner filled in.
  package func shownName(in owner: Declaration, as actual: TypeRef? = nil) -> ValueLayout.Field.Name
  {
    if owner.qualifiedName == "Swift.Optional" || name.isEmpty { return .transparent }
    if owner.isToolchain, owner.module == Toolchain.ownLibrary,
      !Toolchain.ownLibrarysNames.contains(name)
    {
      return .private
    }
    if owner.isToolchain, owner.simpleName.hasPrefix("__") { return .private }
    if owner.isToolchain, name.hasPrefix("_") {
      let isShown = owner.kind == .class && !owner.isMachinery
      return isShown ? .fixed(String(name.drop { $0 == "_" })) : .private
    }
    if owner.isToolchain || owner.kind == .enum { return .fixed(name) }
    let isLazy = name.hasPrefix(Self.lazyPrefix)
    // `weak` does not compile on a lazy property, whose storage is an optional of its type.
    let written = isLazy ? actual?.unwrapped : actual
    var property = ValueLayout.Field.Property(
      String(name.trimmingPrefix(Self.lazyPrefix)), isVariable: isVariable,
      canBeWeak: !isLazy && type?.canBeWeak != false)
    property.canBeCleared = written?.hasEmptyValue ?? true
    property.isCollection = written?.unwrapped.isCollection == true
    return .written(property)
  }

  /// The fields of a class with the names that its author gave them.
  ///
  /// `@Observable` stores each property `name` in a field `_name`.
  package static func undoingObservation(_ fields: [FieldRecord]) -> [FieldRecord] {
    guard fields.contains(where: { $0.name == observationRegistrar }) else { return fields }
    return fields.map { field in
      var field = field
      field.name.trimPrefix("_")
      return field
    }
  }
}
