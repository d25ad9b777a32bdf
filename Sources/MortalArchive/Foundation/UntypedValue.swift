import Foundation

/// How to save a value whose type is not known beforehand, as an `NSCoder` gets it.
enum UntypedValue {
  case leaf(Snapshot.Value)
  case archivable(AnyObject)
  /// An object for ``CodedParts`` to take apart, or to refuse.
  case coding(AnyObject)

  /// A Swift collection that waits in the writer's queue. Bridging it to Foundation would recurse.
  final class SwiftCollection {
    let shape: Shape
    let members: [Any]

    init(_ shape: Shape, _ members: [Any]) {
      self.shape = shape
      self.members = members
    }
  }

  init(_ value: Any?) {
    guard let value else {
      self = .leaf(.null)
      return
    }
    switch type(of: value) {
    case is AnyClass: self.init(object: value as AnyObject)
    case is any OptionalValue.Type: self.init((value as? any OptionalValue)?.wrapped)
    case is AnyHashable.Type: self.init((value as? AnyHashable)?.base)
    case is String.Type: self = .leaf(.string(value as? String ?? ""))
    case is any UntypedCollection.Type:
      self = (value as? any UntypedCollection).map { .coding($0.collection) } ?? .leaf(.null)
    default: self.init(object: FoundationValue.object(for: value))
    }
  }

  private init(object: AnyObject) {
    switch object {
    case is any _ArchivableClass: self = .archivable(object)
    case is NSNull: self = .leaf(.null)
    case is NSMutableString, is NSMutableData, is NSDecimalNumber: self = .coding(object)
    case let number as NSNumber: self = .leaf(Self.leaf(number))
    case let text as NSString: self = .leaf(.string(text as String))
    case let data as NSData: self = .leaf(.data(Data(referencing: data)))
    default: self = .coding(object)
    }
  }

  /// The type of an object, or of the Swift value that it is a box around.
  static func typeName(of object: AnyObject) -> String { "\(type(of: NSArray(object: object)[0]))" }

  private static func leaf(_ number: NSNumber) -> Snapshot.Value {
    // Booleans have a class of their own, and the type code of a byte.
    if type(of: number) == type(of: NSNumber(value: true)) { return .bool(number.boolValue) }
    return switch Unicode.Scalar(UInt8(truncatingIfNeeded: number.objCType.pointee)) {
    case "f", "d": .real(number.doubleValue)
    case "Q", "L": Snapshot.Value(number.uint64Value)
    default: .integer(number.int64Value)
    }
  }
}

private protocol UntypedCollection {
  var collection: UntypedValue.SwiftCollection { get }
}

extension Array: UntypedCollection {
  fileprivate var collection: UntypedValue.SwiftCollection { .init(.array, map { $0 }) }
}

extension Set: UntypedCollection {
  fileprivate var collection: UntypedValue.SwiftCollection { .init(.set, map { $0 }) }
}

extension Dictionary: UntypedCollection {
  fileprivate var collection: UntypedValue.SwiftCollection {
    .init(.dictionary, flatMap { [$0.key, $0.value] as [Any] })
  }
}
