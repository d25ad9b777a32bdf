final class Plain { var next: AnyObject? }
final class Generic<Value> { var next: AnyObject? }

@_cdecl("makeObjects") public func makeObjects() {
  for _ in 0..<3 {
    let object = Plain()
    object.next = object
  }
  for _ in 0..<2 {
    let object = Generic<Int>()
    object.next = object
  }
}
