export default () => "12A\nVVV\n";
