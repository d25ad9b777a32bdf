internal import SwiftSyntax

extension SwiftExtractor {
  /// What the attributes and modifiers of a declaration say.
  struct Marks {
    var traits: Traits = []
    var strength = Strength.strong
    var runtimeName = Name.none
    var exposesMembers = false
  }

  func marks(_ attributes: AttributeListSyntax, _ modifiers: DeclModifierListSyntax) -> Marks {
    var marks = Marks()
    for case .attribute(let attribute) in attributes { read(attribute, into: &marks) }
    for modifier in modifiers {
      switch modifier.name.text {
      case "static", "class": marks.traits.insert(.static)
      case "private", "fileprivate": if modifier.detail == nil { marks.traits.insert(.private) }
      case "public", "open": marks.traits.insert(.public)
      case "override": marks.traits.insert(.override)
      case "dynamic": marks.traits.insert(.exposed)
      case "lazy": marks.traits.insert(.lazy)
      case "weak": marks.strength = .weak
      case "unowned": marks.strength = .unowned
      default: break
      }
    }
    return marks
  }

  private func read(_ attribute: AttributeSyntax, into marks: inout Marks) {
    let text = attribute.attributeName.as(IdentifierTypeSyntax.self)?.name.text ?? "Unknown"
    switch text {
    case "IBOutlet": marks.traits.formUnion([.outlet, .exposed])
    case "IBAction", "IBInspectable", "IBSegueAction": marks.traits.insert(.exposed)
    case "NSManaged": marks.traits.formUnion([.exposed, .opaque])
    case "main", "UIApplicationMain", "NSApplicationMain": marks.traits.insert(.main)
    case "objcMembers":
      marks.traits.insert(.exposed)
      marks.exposesMembers = true
    case "objc":
      marks.traits.insert(.exposed)
      if let selector = attribute.arguments?.description {
        marks.runtimeName = builder.name(selector.filter { !$0.isWhitespace })
      }
    default:
      let name = Name(text)
      if name.isCapitalized, !Language.plainAttributes.contains(name) {
        marks.traits.insert(.opaque)
      }
    }
  }

  func reference(to type: TypeSyntax?) -> TypeReference {
    guard let type, builder.descend(at: type.position.utf8Offset) else { return TypeReference() }
    defer { builder.ascend() }
    switch Syntax(type).as(SyntaxEnum.self) {
    case .optionalType(let type): return reference(to: type.wrappedType)
    case .implicitlyUnwrappedOptionalType(let type): return reference(to: type.wrappedType)
    case .attributedType(let type): return reference(to: type.baseType)
    case .someOrAnyType(let type): return reference(to: type.constraint)
    case .compositionType(let type): return reference(to: type.elements.first?.type)
    case .tupleType(let tuple) where tuple.elements.count == 1:
      return reference(to: tuple.elements.first?.type)
    case .functionType: return TypeReference(isFunction: true)
    case .arrayType(let array): return collection(of: reference(to: array.element))
    case .dictionaryType(let dictionary): return collection(of: reference(to: dictionary.value))
    case .identifierType(let type): return reference(name(type.name), type.genericArgumentClause)
    case .memberType(let type):
      var member = reference(name(type.name), type.genericArgumentClause)
      member.qualifier = reference(to: type.baseType).name
      return member
    default: return TypeReference()
    }
  }

  func reference(_ name: Name, _ generics: GenericArgumentClauseSyntax?) -> TypeReference {
    if genericNames.contains(name) { return TypeReference() }
    guard let generics else { return TypeReference(name: name) }
    let last = reference(to: generics.arguments.last?.argument.as(TypeSyntax.self))
    if Language.collections.contains(name) { return collection(of: last) }
    return name == "Optional" ? last : TypeReference(name: name, argument: last.name)
  }

  func collection(of element: TypeReference) -> TypeReference {
    var collection = element
    collection.isCollection = true
    return collection
  }
}
