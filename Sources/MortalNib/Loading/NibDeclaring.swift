/// The methods with which a ``NibObject`` lists its ``NibObject/members``.
///
/// They are in a protocol so that a key path such as `\.panel` starts at the subclass.
public protocol NibDeclaring: AnyObject {}

extension NibDeclaring where Self: NibObject {
  /// An outlet that is set through a property, and is strong or weak as that is declared.
  public func outlet<Value>(_ name: String, _ property: ReferenceWritableKeyPath<Self, Value?>)
    -> NibMember
  {
    outlet(name) { (value: Value) in self[keyPath: property] = value }
  }

  /// An outlet that is set by a closure, which is not kept after loading.
  public func outlet<Value>(_ name: String, set: @escaping (Value) -> Void) -> NibMember {
    let prepare = storing(name) { (values: [Value], _) in set(values[0]) }
    return NibMember(name: name, kind: .setter(prepare, isCollection: false))
  }

  /// An outlet collection. The members that the nib connects replace the array's contents.
  public func collection<Value>(_ name: String, _ property: ReferenceWritableKeyPath<Self, [Value]>)
    -> NibMember
  {
    let prepare = storing(name) { (values: [Value], _) in self[keyPath: property] = values }
    return NibMember(name: name, kind: .setter(prepare, isCollection: true))
  }

  /// An outlet collection in an optional array, as Xcode declares one.
  public func collection<Value>(
    _ name: String, _ property: ReferenceWritableKeyPath<Self, [Value]?>
  ) -> NibMember {
    let prepare = storing(name) { (values: [Value], _) in self[keyPath: property] = values }
    return NibMember(name: name, kind: .setter(prepare, isCollection: true))
  }

  /// An instance variable with no setter. The policy says which outlets find it, and if it retains.
  public func variable<Value>(
    _ name: String, _ storage: ReferenceWritableKeyPath<Self, NibVariable<Value>>
  ) -> NibMember {
    let prepare = storing(name) { (values: [Value], policy) in
      self[keyPath: storage] = NibVariable(values[0], retains: policy.variablesRetain)
    }
    return NibMember(
      name: name, kind: .variable(prepare), isDangling: self[keyPath: storage].isDangling)
  }

  /// An outlet whose setter neither retains nor is cleared, like an `assign` property.
  public func assign<Value>(
    _ name: String, _ storage: ReferenceWritableKeyPath<Self, NibVariable<Value>>
  ) -> NibMember {
    var member = outlet(name) { (value: Value) in
      self[keyPath: storage] = NibVariable(value, retains: false)
    }
    member.isDangling = self[keyPath: storage].isDangling
    return member
  }

  /// An action whose method takes the sender.
  public func action<Sender>(_ selector: String, _ method: @escaping (Sender) -> Void) -> NibMember
  {
    NibMember(name: selector, kind: .action { ($0 as? Sender).map(method) != nil })
  }

  /// An action whose method takes nothing.
  public func action(_ selector: String, _ method: @escaping () -> Void) -> NibMember {
    action(selector) { (_: NibObject) in method() }
  }

  /// A property that takes a runtime attribute: a `Bool`, a number or a `String`.
  public func attribute<Value: LosslessStringConvertible>(
    _ keyPath: String, _ property: ReferenceWritableKeyPath<Self, Value>
  ) -> NibMember {
    attribute(keyPath, property) { $0.value.flatMap(Value.init) }
  }

  /// An optional property that takes a runtime attribute. One of the type `nil` clears it.
  public func attribute<Value: LosslessStringConvertible>(
    _ keyPath: String, _ property: ReferenceWritableKeyPath<Self, Value?>
  ) -> NibMember {
    attribute(keyPath, property) { $0.optional(Value.init) }
  }

  /// A property that takes a runtime attribute as a `CGFloat`.
  @_disfavoredOverload
  public func attribute<Value: BinaryFloatingPoint>(
    _ keyPath: String, _ property: ReferenceWritableKeyPath<Self, Value>
  ) -> NibMember {
    attribute(keyPath, property) { $0.value.flatMap(Double.init).map { Value($0) } }
  }

  /// An optional property that takes a runtime attribute as a `CGFloat`.
  @_disfavoredOverload
  public func attribute<Value: BinaryFloatingPoint>(
    _ keyPath: String, _ property: ReferenceWritableKeyPath<Self, Value?>
  ) -> NibMember {
    attribute(keyPath, property) { $0.optional { Double($0).map { Value($0) } } }
  }

  private func attribute<Value>(
    _ keyPath: String, _ property: ReferenceWritableKeyPath<Self, Value>,
    read: @escaping (Nib.Attribute) -> Value?
  ) -> NibMember {
    NibMember(
      name: keyPath, kind: .attribute { read($0).map { self[keyPath: property] = $0 } != nil })
  }

  private func storing<Value>(_ name: String, _ store: @escaping ([Value], NibPolicy) -> Void)
    -> NibMember.Prepare
  {
    { objects, policy throws(NibError) in
      let values = try objects.map { object throws(NibError) in
        if let value = object as? Value { return value }
        let found =
          object.isStandIn
          ? "a stand-in; register a class as '\(object.typeName)'" : object.typeName
        throw NibError(
          .mismatch,
          "the outlet '\(name)' of \(self.typeName) takes \(Value.self), but is connected to \(found)"
        )
      }
      return { store(values, policy) }
    }
  }
}

extension Nib.Attribute {
  /// The value for an optional property. The outer `nil` means that it does not fit.
  fileprivate func optional<Value>(_ parse: (String) -> Value?) -> Value?? {
    type == "nil" ? .some(nil) : value.flatMap(parse).map(Optional.some)
  }
}

/// An outlet, an action or an attribute of one ``NibObject``, under the name that nibs use for it.
///
/// The methods of ``NibDeclaring`` make them. A member retains its object, so do not store one.
public struct NibMember {
  /// Checks that the objects fit, and returns the work of storing them.
  typealias Prepare = (_ objects: [NibObject], NibPolicy) throws(NibError) -> () -> Void

  enum Kind {
    case setter(Prepare, isCollection: Bool)
    case variable(Prepare)
    /// Each of these returns whether the argument fitted.
    case action((_ sender: NibObject) -> Bool)
    case attribute((Nib.Attribute) -> Bool)
  }

  let name: String
  let kind: Kind
  var isDangling = false
}
