internal import SwiftSyntax

/// Reads the small parts of Swift that declarations and bodies share: names, types and modifiers.
final class SyntaxReader {
  /// What the attributes and modifiers of a declaration say.
  struct Modifiers {
    var traits: Traits = []
    var strength = Strength.strong
    /// The name in `@objc(…)`.
    var runtimeName = Name.none
    var hasObjCMembers = false
    /// The property wrappers that are not known. One with a qualified name is ``Name/none``.
    var wrappers: [Name] = []
  }

  private let builder: FactBuilder
  /// The generic parameters in scope. They hide the project's types of the same names.
  private var genericParameters: [Name] = []

  init(builder: FactBuilder) { self.builder = builder }

  /// The name of an identifier, without its backticks. `_` gives ``Name/none``.
  func name(_ token: TokenSyntax) -> Name {
    let text = token.text
    if text == "_" { return .none }
    let isEscaped = text.utf8.first == UInt8(ascii: "`")
    return builder.name(isEscaped ? text.filter { $0 != "`" } : text)
  }

  func position(of node: some SyntaxProtocol) -> Position {
    builder.position(at: node.positionAfterSkippingLeadingTrivia.utf8Offset)
  }

  // MARK: Types

  /// Runs `body` with the parameters of a generic clause in scope.
  func withGenerics(_ clause: GenericParameterClauseSyntax?, body: () -> Void) {
    let added = clause?.parameters.map { name($0.name) } ?? []
    genericParameters += added
    body()
    genericParameters.removeLast(added.count)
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
    case .functionType(let function):
      return TypeReference(
        isFunction: true, returnsNothing: function.returnClause.type.spellsVoid,
        isAsync: function.effectSpecifiers?.asyncSpecifier != nil)
    case .arrayType(let array): return reference(to: array.element).collection
    case .dictionaryType(let dictionary): return reference(to: dictionary.value).collection
    case .identifierType(let type):
      return reference(named: name(type.name), arguments: type.genericArgumentClause)
    case .memberType(let type):
      var member = reference(named: name(type.name), arguments: type.genericArgumentClause)
      member.qualifier = reference(to: type.baseType).name
      return member
    default: return TypeReference()
    }
  }

  /// Only the last generic argument is kept, since that is a dictionary's value.
  func reference(named name: Name, arguments: GenericArgumentClauseSyntax? = nil) -> TypeReference {
    if genericParameters.contains(name) { return TypeReference() }
    guard let arguments else { return TypeReference(name: name) }
    let last = reference(to: arguments.arguments.last?.argument.as(TypeSyntax.self))
    if Language.collections.contains(name) { return last.collection }
    if name == "Optional" { return last }
    return TypeReference(name: name, argument: last.name)
  }

  // MARK: Modifiers

  func modifiers(of declaration: some WithAttributesSyntax & WithModifiersSyntax) -> Modifiers {
    modifiers(declaration.modifiers, attributes: declaration.attributes)
  }

  func modifiers(_ modifiers: DeclModifierListSyntax, attributes: AttributeListSyntax) -> Modifiers
  {
    var result = Modifiers()
    for case .attribute(let attribute) in attributes { add(attribute, to: &result) }
    for modifier in modifiers {
      switch modifier.name.text {
      case "static", "class": result.traits.insert(.static)
      case "private", "fileprivate":
        // `private(set)` hides only the setter.
        if modifier.detail == nil { result.traits.insert(.private) }
      case "public", "open": result.traits.insert(.public)
      case "override": result.traits.insert(.override)
      case "dynamic": result.traits.insert(.exposed)
      case "lazy": result.traits.insert(.lazy)
      case "weak": result.strength = .weak
      case "unowned": result.strength = .unowned
      default: break
      }
    }
    return result
  }

  private func add(_ attribute: AttributeSyntax, to modifiers: inout Modifiers) {
    guard let text = attribute.attributeName.as(IdentifierTypeSyntax.self)?.name.text else {
      // A qualified name, as in `@Module.Wrapper`, is a property wrapper.
      modifiers.traits.insert(.opaque)
      modifiers.wrappers.append(.none)
      return
    }
    switch text {
    case "IBOutlet": modifiers.traits.formUnion([.outlet, .exposed])
    case "IBAction": modifiers.traits.formUnion([.action, .exposed])
    case "IBInspectable", "IBSegueAction": modifiers.traits.insert(.exposed)
    case "NSManaged": modifiers.traits.formUnion([.exposed, .opaque])
    case "main", "UIApplicationMain", "NSApplicationMain": modifiers.traits.insert(.main)
    case "Observable": modifiers.traits.insert(.observable)
    case "State": modifiers.traits.insert(.state)
    case "objcMembers":
      modifiers.traits.insert(.exposed)
      modifiers.hasObjCMembers = true
    case "objc":
      modifiers.traits.insert(.exposed)
      if let selector = attribute.arguments?.description {
        modifiers.runtimeName = builder.name(selector.filter { !$0.isWhitespace })
      }
    default:
      let name = Name(text)
      guard name.isCapitalized, !Language.plainAttributes.contains(name) else { return }
      modifiers.traits.insert(.opaque)
      modifiers.wrappers.append(name)
    }
  }
}

extension TypeSyntax {
  /// Whether the type is written as `Void` or `()`.
  var spellsVoid: Bool {
    if let tuple = self.as(TupleTypeSyntax.self) { return tuple.elements.isEmpty }
    let name = self.as(IdentifierTypeSyntax.self)?.name ?? self.as(MemberTypeSyntax.self)?.name
    return name?.text == "Void"
  }
}
