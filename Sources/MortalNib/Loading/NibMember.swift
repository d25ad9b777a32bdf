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
