/// Lets the macro tell whether a superclass is archivable.
public protocol _ArchivableClass: AnyObject {}
