import MortalImage
import MortalSystem

/// Works out the layout of a type by the compiler's rules.
///
/// A wrong layout could invent a reference, so a layout is checked against the size that the
/// runtime or the compiler recorded wherever there is one, and is given up if they differ.
package final class LayoutEngine {
  package let reflection: Reflection

  private var layouts: [TypeRef: ValueLayout?] = [:]

  package init(reflection: Reflection) { self.reflection = reflection }

  /// The layout of a type with no generic parameters, or `nil` if not even its size is known.
  package func layout(of type: TypeRef) -> ValueLayout? {
    if let known = layouts[type] { return known }
    layouts[type] = .some(nil)
    var layout = reflection.nested { compute(type) }
    if let metadata = reflection.metadataOfType[type] {
      layout = checked(layout, against: metadata)
    }
    layouts[type] = layout
    return layout
  }

  /// The layout of the type that a runtime metadata record stands for.
  package func layout(ofMetadata metadata: Address) -> ValueLayout? {
    checked(layout(of: reflection.type(ofMetadata: metadata)), against: metadata)
  }

  private func checked(_ layout: ValueLayout?, against metadata: Address) -> ValueLayout? {
    guard let truth = reflection.witnesses(ofMetadata: metadata) else { return layout }
    if let layout, layout.size == truth.size, layout.alignment == truth.alignment,
      layout.extraInhabitants.count == truth.extraInhabitantCount,
      !(truth.isPlainData && layout.hasReferences)
    {
      return layout
    }
    return ValueLayout(
      size: truth.size, alignment: truth.alignment,
      extraInhabitants: ExtraInhabitants(count: truth.extraInhabitantCount, encoding: .unknown),
      content: truth.isPlainData ? .plain : .unknown)
  }

  private func compute(_ type: TypeRef) -> ValueLayout? {
    switch type.form {
    case .nominal(let declaration, _):
      return layout(ofNominal: type, declaration)
    case .tuple(let elements, let labels):
      let names = zip(labels, 0...).map { ValueLayout.Field.Name.fixed($0 ?? String($1)) }
      return parts(elements, named: names).flatMap(ValueLayout.init(parts:))
    case .function(.closure, _, _):
      return ValueLayout(words: 2, .closure)
    case .function(.block, _, _):
      return ValueLayout(words: 1, .reference(.strong))
    case .function(.pointer, _, _):
      return ValueLayout(words: 1, .inert)
    case .existential(let shape):
      return layout(of: shape)
    case .metatype(let instance, let isThin):
      return isThin ?? Self.hasOneMetatype(instance)
        ? ValueLayout(parts: []) : ValueLayout(words: 1, .inert)
    case .existentialMetatype(let instance):
      return switch instance.form {
      case .existential(let shape): ValueLayout(words: 1 + shape.witnessTables, .inert)
      case .existentialMetatype: layout(of: instance)
      default: nil
      }
    case .stored(let strength, let referent):
      return layout(ofStored: referent, strength)
    case .builtin(let builtin):
      return Self.layout(of: builtin)
    case .fixedArray(let count, let element):
      guard case .integer(let count) = count.form, let element = layout(of: element),
        (0...MetadataLayout.largestValue / element.stride).contains(count)
      else { return nil }
      return ValueLayout(
        size: element.size == 0 ? 0 : count * element.stride, alignment: element.alignment,
        extraInhabitants: count > 0 ? element.extraInhabitants : .none,
        content: .elements(count: count, element))
    case .integer, .pack, .expansion, .parameter, .member, .unknown:
      return nil
    }
  }

  /// The layouts of the parts of a struct, tuple or enum, or `nil` if one is not known.
  func parts(
    _ types: [TypeRef], named names: [ValueLayout.Field.Name]
  ) -> [(name: ValueLayout.Field.Name, layout: ValueLayout)]? {
    var parts: [(name: ValueLayout.Field.Name, layout: ValueLayout)] = []
    for (name, type) in zip(names, types) {
      guard let layout = layout(of: type) else { return nil }
      parts.append((name, layout))
    }
    return parts
  }

  private func layout(of shape: TypeRef.Existential) -> ValueLayout {
    switch shape.container {
    case .error:
      ValueLayout(words: 1, .reference(.strong))
    case .object:
      ValueLayout(words: 1 + shape.witnessTables, .reference(.strong))
    case .opaque:
      ValueLayout(
        size: RuntimeLayout.Existential.witnessTables + 8 * shape.witnessTables, alignment: 8,
        extraInhabitants: ExtraInhabitants.ofPointer
          .moved(by: RuntimeLayout.Existential.type),
        content: .existential)
    }
  }

  private func layout(ofStored referent: TypeRef, _ strength: Strength) -> ValueLayout? {
    let isOptional = referent.isOptional
    var words = 1
    if case .existential(let shape) = (isOptional ? referent.arguments.first : referent)?.form {
      words += shape.witnessTables
    }
    // A weak reference can change by itself, so no pattern in its own word is unused.
    let unused: ExtraInhabitants =
      if strength != .weak {
        ExtraInhabitants.ofPointer
          .dropping(isOptional ? 1 : 0)
      } else if words > 1 {
        ExtraInhabitants(count: .max, encoding: .markedWitnessTable)
      } else {
        .none
      }
    return ValueLayout(
      size: 8 * words, alignment: 8, extraInhabitants: unused, content: .reference(strength))
  }

  private static func hasOneMetatype(_ instance: TypeRef) -> Bool {
    switch instance.form {
    case .nominal(let declaration, _): declaration.kind != .class
    case .metatype(let inner, _): hasOneMetatype(inner)
    case .unknown: false
    default: true
    }
  }

  private static func layout(of builtin: TypeRef.Builtin) -> ValueLayout? {
    switch builtin {
    case .object: return ValueLayout(words: 1, .reference(.strong))
    case .bridgeObject: return ValueLayout(words: 1, .taggedReference)
    case .rawPointer: return ValueLayout(words: 1, extraInhabitants: 1, .plain)
    case .handle: return ValueLayout(words: 1, .plain)
    case .handlePair: return ValueLayout(words: 2, .plain)
    case .integer(let bits):
      guard let size = [1, 2, 4, 8, 16].first(where: { bits <= 8 * $0 }), bits > 0 else {
        return nil
      }
      let unused =
        size > 4
        ? ExtraInhabitants(count: bits == 8 * size ? 0 : .max, encoding: .unknown)
        : ExtraInhabitants(
          count: 1 << (8 * size) - 1 << bits, encoding: .integer(size: size, first: 1 << bits))
      return ValueLayout(size: size, alignment: size, extraInhabitants: unused, content: .plain)
    case .bytes(let size, let alignment):
      guard (1...MetadataLayout.largestValue).contains(size), alignment.nonzeroBitCount == 1 else {
        return nil
      }
      return ValueLayout(size: size, alignment: alignment, content: .plain)
    }
  }
}
