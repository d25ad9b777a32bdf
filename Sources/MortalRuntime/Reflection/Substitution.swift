import MortalSystem

/// Replaces generic parameters with the types that they stand for.
package struct Substitution {
  private let reflection: Reflection
  private var replacements: [TypeRef: TypeRef]

  /// Maps parameters, or associated types of them, to other types.
  init(_ replacements: [TypeRef: TypeRef], in reflection: Reflection) {
    self.reflection = reflection
    self.replacements = replacements
  }

  /// Maps the parameters of a nominal type's declaration to its arguments.
  package init(for nominal: TypeRef, in reflection: Reflection) {
    let parameters = (nominal.declaration?.parameterPositions ?? []).map {
      reflection.type(.parameter(depth: $0.depth, index: $0.index))
    }
    let arguments =
      nominal.arguments.count == parameters.count
      ? nominal.arguments : parameters.map { _ in reflection.type.unknown }
    let stored = nominal.isOptional ? arguments : arguments.map { Self.stored($0, in: reflection) }
    self.init(Dictionary(zip(parameters, stored)) { first, _ in first }, in: reflection)
  }

  /// A generic argument as generic code stores it, with a word for even a trivial metatype.
  private static func stored(_ type: TypeRef, in reflection: Reflection) -> TypeRef {
    // Types share their parts, so following them all the way down could take exponential time.
    func inner(_ part: TypeRef) -> TypeRef { part.depth > 4 ? part : stored(part, in: reflection) }
    return switch type.form {
    case .metatype(let instance, nil): reflection.type(.metatype(instance, isThin: false))
    case .tuple(let elements, let labels):
      reflection.type(.tuple(elements.map(inner), labels: labels))
    case .nominal(let optional, let wrapped) where type.isOptional:
      reflection.type(.nominal(optional, arguments: wrapped.map(inner)))
    default: type
    }
  }

  /// The type with no parameter left in it. One that has no replacement becomes unknown.
  package mutating func apply(to type: TypeRef) -> TypeRef {
    guard type.hasParameters else { return type }
    if let known = replacements[type] { return known }
    let result = reflection.type(form(replacing: type))
    replacements[type] = result
    return result
  }

  private mutating func form(replacing type: TypeRef) -> TypeRef.Form {
    switch type.form {
    case .nominal(let declaration, let arguments):
      return .nominal(declaration, arguments: arguments.map { apply(to: $0) })
    case .tuple(let elements, let labels):
      let expanded = expand(elements)
      if expanded.count == 1 { return expanded[0].form }
      return .tuple(
        expanded, labels: expanded.count == labels.count ? labels : expanded.map { _ in nil })
    case .function(let kind, let parameters, let result):
      return .function(kind, parameters: expand(parameters), result: result.map { apply(to: $0) })
    case .metatype(let instance, let isThin):
      // Generic code cannot know that a metatype has only one value, so it stores it.
      let isAbstract = instance.declaration == nil
      return .metatype(apply(to: instance), isThin: isThin ?? (isAbstract ? false : nil))
    case .existentialMetatype(let instance):
      return .existentialMetatype(apply(to: instance))
    case .stored(let strength, let referent):
      return .stored(strength, apply(to: referent))
    case .fixedArray(let count, let element):
      return .fixedArray(count: apply(to: count), element: apply(to: element))
    case .pack(let elements):
      return .pack(expand(elements))
    case .member(let base, let name):
      return member(name, of: apply(to: base))?.form ?? .unknown
    case .expansion, .parameter, .existential, .builtin, .integer, .unknown:
      return .unknown
    }
  }

  private func member(_ name: String, of base: TypeRef) -> TypeRef? {
    reflection.nested {
      guard let declaration = base.declaration,
        let witness = reflection.associatedType(named: name, of: declaration)
      else { return nil }
      var substitution = Substitution(for: base, in: reflection)
      return substitution.apply(to: witness)
    }
  }

  /// Applies the substitution to a list, in which `repeat` stands for a pack's worth of elements.
  private mutating func expand(_ elements: [TypeRef]) -> [TypeRef] {
    elements.flatMap { element -> [TypeRef] in
      guard case .expansion(let pattern, let count) = element.form,
        case .pack(let members) = apply(to: count).form, members.count <= MetadataLayout.longestList
      else { return [apply(to: element)] }
      let parameters = replacements.filter { $0.key.form.children.isEmpty }
      return members.indices.map { position in
        var single = Substitution(
          parameters.mapValues { value in
            guard case .pack(let pack) = value.form, position < pack.count else { return value }
            return pack[position]
          }, in: reflection)
        return single.apply(to: pattern)
      }
    }
  }
}
