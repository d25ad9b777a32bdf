/// Stands in for Combine's class of this name, which exists only on Apple's platforms.
public final class Future<Output, Failure: Error> {
  public typealias Promise = (Result<Output, Failure>) -> Void

  public init(_ attempt: @escaping (@escaping Promise) -> Void) {}
}
