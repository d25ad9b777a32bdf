/// An outlet, an action or an attribute of a ``NibObject``, under the name that nibs use for it.
public struct NibMember {
  /// Checks that the objects fit, and returns the work of storing them.
  typealias Prepare = (_ holder: NibObject, _ objects: [NibObject], NibPolicy) throws(NibError) -> (
  ) -> Void

  enum Kind {
    case setter(Prepare, isCollection: Bool)
    case variable(Prepare)
    /// Each of these returns whether the types fitted.
    case action((_ target: NibObject, _ sender: NibObject) -> Bool)
    case attribute((NibObject, _ text: String) -> Bool)
  }

  let name: String
  let kind: Kind
  private(set) var isDangling: (NibObject) -> Bool = { _ in false }

  /// An outlet that is set through a property, and is strong or weak as that is declared.
  public static func outlet<Root: NibObject, Value>(
    _ name: String, _ property: ReferenceWritableKeyPath<Root, Value?>
  ) -> NibMember {
    outlet(name) { (root: Root, value: Value) in root[keyPath: property] = value }
  }

  /// An outlet that is set by a closure.
  public static func outlet<Root: NibObject, Value>(
    _ name: String, set: @escaping (Root, Value) -> Void
  ) -> NibMember {
    let prepare = storing(name) { (root: Root, values: [Value], _) in set(root, values[0]) }
    return NibMember(name: name, kind: .setter(prepare, isCollection: false))
  }

  /// An outlet collection. The members that the nib connects replace the array's contents.
  public static func collection<Root: NibObject, Value>(
    _ name: String, _ property: ReferenceWritableKeyPath<Root, [Value]>
  ) -> NibMember {
    let prepare = storing(name) { (root: Root, values: [Value], _) in
      root[keyPath: property] = values
    }
    return NibMember(name: name, kind: .setter(prepare, isCollection: true))
  }

  /// An instance variable with no setter. The policy says which outlets find it, and if it retains.
  public static func variable<Root: NibObject, Value>(
    _ name: String, _ variable: ReferenceWritableKeyPath<Root, NibVariable<Value>>
  ) -> NibMember {
    let prepare = storing(name) { (root: Root, values: [Value], policy) in
      root[keyPath: variable] = NibVariable(values[0], retains: policy.variablesRetain)
    }
    return NibMember(name: name, kind: .variable(prepare)).watching(variable)
  }

  /// An outlet whose setter neither retains nor is cleared, like an `assign` property.
  public static func assign<Root: NibObject, Value>(
    _ name: String, _ variable: ReferenceWritableKeyPath<Root, NibVariable<Value>>
  ) -> NibMember {
    outlet(name) { (root: Root, value: Value) in
      root[keyPath: variable] = NibVariable(value, retains: false)
    }
    .watching(variable)
  }

  /// An action whose method takes the sender, as in `.action("save:", Self.save)`.
  public static func action<Root: NibObject, Sender>(
    _ selector: String, _ method: @escaping (Root) -> (Sender) -> Void
  ) -> NibMember {
    let kind = Kind.action { target, sender in
      guard let target = target as? Root, let sender = sender as? Sender else { return false }
      method(target)(sender)
      return true
    }
    return NibMember(name: selector, kind: kind)
  }

  /// An action whose method takes nothing.
  public static func action<Root: NibObject>(
    _ selector: String, _ method: @escaping (Root) -> () -> Void
  ) -> NibMember {
    action(selector) { (root: Root) in { (_: NibObject) in method(root)() } }
  }

  /// A property that takes a runtime attribute: a `Bool`, a number or a `String`.
  public static func attribute<Root: NibObject, Value: LosslessStringConvertible>(
    _ keyPath: String, _ property: ReferenceWritableKeyPath<Root, Value>
  ) -> NibMember {
    let kind = Kind.attribute { object, text in
      guard let root = object as? Root, let value = Value(text) else { return false }
      root[keyPath: property] = value
      return true
    }
    return NibMember(name: keyPath, kind: kind)
  }

  private func watching<Root: NibObject, Value>(_ variable: KeyPath<Root, NibVariable<Value>>)
    -> NibMember
  {
    var member = self
    member.isDangling = { ($0 as? Root)?[keyPath: variable].isDangling ?? false }
    return member
  }

  private static func storing<Root: NibObject, Value>(
    _ name: String, _ store: @escaping (Root, [Value], NibPolicy) -> Void
  ) -> Prepare {
    { holder, objects, policy throws(NibError) in
      guard let root = holder as? Root else {
        throw NibError(
          .mismatch,
          "\(holder.typeName) lists the outlet '\(name)' of \(Root.self), which is another class")
      }
      let values = try objects.map { object throws(NibError) in
        if let value = object as? Value { return value }
        let found =
          object.isStandIn
          ? "a stand-in; register a class as '\(object.typeName)'" : object.typeName
        throw NibError(
          .mismatch,
          "the outlet '\(name)' of \(holder.typeName) takes \(Value.self), but is connected to \(found)"
        )
      }
      return { store(root, values, policy) }
    }
  }
}
