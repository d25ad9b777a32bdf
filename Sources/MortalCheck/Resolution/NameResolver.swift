/// Finds the property or the type that a name means inside one function.
struct NameResolver {
  /// What a bare name can be a member of.
  enum Owner: Equatable {
    /// The instance `self`.
    case receiver
    case type(TypeEntity)
  }

  /// The property behind a member's name.
  struct Storage {
    /// The property as the receiver's type declares it.
    let declared: Property
    /// The property that holds the value. For a protocol's requirement, that may be an adopter's.
    let actual: Property
    /// Whether a protocol was taken for the types that adopt it.
    var isInferred = false
  }

  let project: Project
  let frameworks: FrameworkTable
  let function: Function

  // MARK: Bare names

  /// The owner of a name with no dot before it, or `nil` if the name is a global's or a type's.
  ///
  /// - Parameter hasSelf: Whether a variable `self` is in scope.
  func owner(ofBareName name: Name, hasSelf: Bool) -> Owner? {
    guard let type = function.owner else { return nil }
    let hasInstance = hasSelf && !function.isStatic
    var isDeclared = false
    for ancestor in type.lineage {
      guard let members = ancestor.members[name] else { continue }
      if hasInstance, members.hasInstanceMember { return .receiver }
      isDeclared = true
    }
    if isDeclared { return .type(type) }

    guard hasInstance, !name.isCapitalized else { return nil }
    if type.inherits(FrameworkClasses.root), isFrameworkMember(name) { return .receiver }
    return wrappedProperty(name, of: type) == nil ? nil : .receiver
  }

  private func isFrameworkMember(_ name: Name) -> Bool {
    !FrameworkField.named(name).isEmpty
      || FrameworkClasses.inheritedMembers.contains(name)
      || FrameworkClasses.dequeuingCalls.contains(name)
      || FrameworkCalls.releasingCalls.contains(name)
      || frameworks.hasRow(for: name)
  }

  /// The global variable in this file, or else the only one of that name in the project.
  func global(_ name: Name) -> Property? {
    let candidates = project.globalVariables(named: name, from: function.file)
    if let own = candidates.first(where: { $0.file === function.file }) { return own }
    return candidates.count == 1 ? candidates[0] : nil
  }

  /// The `static` variable that an Objective-C method of this class declares, or else a global.
  func staticVariable(_ name: Name) -> Property? {
    let own = function.owner?.members[name]?.properties.first {
      $0.file === function.file && $0.fact.traits.isSuperset(of: [.static, .private])
    }
    return own ?? global(name).flatMap { $0.file === function.file ? $0 : nil }
  }

  func type(named name: Name) -> ValueType {
    project.resolve(TypeReference(name: name), in: function)
  }

  // MARK: Members

  /// The `B` of `A.B`. `A` may also be a module.
  func type(named name: Name, inside outer: TypeEntity) -> ValueType {
    if let nested = outer.nested[name] { return nested.expansion ?? ValueType(entity: nested) }
    let reference = TypeReference(name: name, qualifier: outer.name)
    return project.resolve(reference, in: nil, file: function.file)
  }

  /// The instance property of a name.
  ///
  /// A protocol's requirement does not say whether it is strong. If every adopter stores it, and
  /// with the same strength, the first adopter's property stands for them all.
  func storage(_ name: Name, of type: TypeEntity) -> Storage? {
    guard let declared = type.property(name) else { return nil }
    let asDeclared = Storage(declared: declared, actual: declared)
    guard declared.owner?.kind == .protocol, declared.getter == nil else { return asDeclared }

    let witnesses = project.adopters(of: type, from: function.file).map { $0.property(name) }
    guard let first = witnesses.first ?? nil else { return asDeclared }
    let agree = witnesses.allSatisfy { $0?.isStored == true && $0?.strength == first.strength }
    return agree ? Storage(declared: declared, actual: first, isInferred: true) : asDeclared
  }

  /// The property `text`, given the name of its projection, `$text`.
  func wrappedProperty(_ name: Name, of type: TypeEntity) -> Property? {
    guard name.isProjection else { return nil }
    return type.property(Name(bytes: project.spelling(of: name).utf8.dropFirst()))
  }

  /// The method that a name with no arguments means, as in `button.action = send`.
  func instanceMethod(_ name: Name, of type: TypeEntity) -> Function? {
    for ancestor in type.lineage {
      if let method = ancestor.members[name]?.functions.first {
        return method.isStatic ? nil : method
      }
    }
    return nil
  }

  /// The strong property of this name that a type has from a framework.
  func frameworkField(_ name: Name, of owner: ValueType) -> FrameworkField? {
    FrameworkField.named(name).first {
      $0.owners.isEmpty || owner.nominal?.inherits(anyOf: $0.owners) == true
    }
  }

  func type(of field: FrameworkField) -> ValueType {
    ValueType(entity: field.type.flatMap(project.frameworkType))
  }

  /// The `V` of `UIHostingController<V>`, or of a subclass of that.
  func hostedView(of type: ValueType) -> TypeEntity? {
    if let argument = type.argument { return argument }
    for ancestor in type.entity?.lineage ?? [] {
      guard let part = ancestor.declaration, let superclass = part.inherited.first else { continue }
      if let argument = project.resolve(superclass, in: ancestor, file: part.file).argument {
        return argument
      }
    }
    return nil
  }
}
